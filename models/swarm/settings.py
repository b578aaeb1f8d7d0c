"""What a user can set about a search."""

from typing import Annotated

from pydantic import Field

from models.core.schema import Count, Frozen, Number

Share = Annotated[Number, Field(ge=0, le=1)]


class SwarmSettings(Frozen):
    population: Count = Field(20, ge=2, le=1000)
    iterations: Count = Field(50, ge=1, le=10_000)
    bound: Number = Field(3.0, gt=0, le=100)
    """Every coordinate stays between minus and plus this."""
    inertia: Number = Field(0.7298, ge=0, le=2)
    """PSO: the share of its velocity that a particle keeps."""
    cognitive: Number = Field(1.49618, ge=0, le=10)
    """PSO: the pull toward a particle's own best point."""
    social: Number = Field(1.49618, ge=0, le=10)
    """PSO: the pull toward the swarm's best point."""
    max_velocity: Number = Field(0.1, gt=0, le=1)
    """PSO: the longest move along a coordinate, as a share of the box's width."""
    producers: Share = 0.2
    """SSA: the share of sparrows that lead."""
    scouts: Share = 0.1
    """SSA: the share of sparrows that watch for danger."""
    safety: Share = 0.8
    """SSA: the alarm level above which producers scatter."""
    crossover: Share = 0.4
    """GA: the chance that a pair blends one gene."""
    mutation: Share = 0.2
    """GA: the chance that an individual mutates."""
    mutated_genes: Share = 0.1
    """GA: the share of its genes that a mutation moves, at least one. Classic GA-BP has 0, and barely searches."""
