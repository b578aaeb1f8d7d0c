"""Transforms, a method and bounds, as the one object that backtests, comparisons and serving share.

    (result,) = Pipeline.of(recipe).fit([Run(panel, seed)])
    forecast = result.pipeline.predict(paths)

Each transform takes something known out of the target. The method forecasts what is left, the transforms put their
parts back in reverse order, and the bounds have the last word.
"""
