"""The network's shape, its forward pass and its Jacobian, for any number of networks at once.

    output = output_weights . g(hidden_weights (x, 1)) + linear_weights . x + bias

Rows lie along the last axis of every array here, so that a layer of many networks is one matrix product.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.core.schema import Floats
from models.network.settings import Activation


def design_of(inputs: Floats) -> Floats:
    """Turn (..., rows, inputs) into (..., inputs + 1, rows). The last input is 1, and carries the biases."""
    design = np.empty((*inputs.shape[:-2], inputs.shape[-1] + 1, inputs.shape[-2]))
    design[..., :-1, :] = inputs.mT
    design[..., -1, :] = 1
    return design


@dataclass(frozen=True, slots=True)
class Layers:
    """The weights of several networks that read the same rows, unpacked for matrix products."""

    hidden: Floats  # (..., networks x nodes, inputs + 1)
    output: Floats  # (..., networks, 1, nodes)
    direct: Floats  # (..., networks, inputs + 1) the linear path and the bias; without the path, the bias alone
    logistic: bool

    def activations(self, design: Floats) -> Floats:
        """The hidden nodes' values, as (..., networks, nodes, rows)."""
        # logsig(z) = (1 + tanh(z / 2)) / 2, which cannot overflow and is quicker than exp.
        nodes = self.hidden @ (design * 0.5 if self.logistic else design)
        np.tanh(nodes, out=nodes)
        if self.logistic:
            nodes += 1
            nodes *= 0.5
        return nodes.reshape(*nodes.shape[:-2], self.output.shape[-3], self.output.shape[-1], design.shape[-1])

    def forward(self, design: Floats) -> Floats:
        """The outputs, as (..., networks, rows)."""
        outputs = (self.output @ self.activations(design))[..., 0, :]
        outputs += self.direct @ design if self.direct.shape[-1] > 1 else self.direct
        return outputs

    def predict(self, inputs: Floats) -> Floats:
        """The outputs for (..., rows, inputs), as (..., networks, rows)."""
        return self.forward(design_of(inputs))


@dataclass(frozen=True)
class Network:
    """The shape of a network, and where each of its parts lies in a flat vector of weights."""

    inputs: int
    hidden: int
    activation: Activation = "tansig"
    linear_path: bool = False

    @classmethod
    def holding(cls, weights: Floats, inputs: int, activation: Activation, linear_path: bool) -> "Network":
        """The shape of stored (networks, size) weights. No stated size is trusted."""
        _, size = weights.shape
        hidden, left_over = divmod(size - 1 - inputs * linear_path, inputs + 2)
        if hidden < 0 or left_over:
            raise ValueError(f"no network with {inputs} inputs has {size} weights")
        return cls(inputs, hidden, activation, linear_path)

    @cached_property
    def hidden_weights(self) -> slice:
        """Node by node: a weight for each input, then the node's bias."""
        return slice(0, self.hidden * (self.inputs + 1))

    @cached_property
    def output_weights(self) -> slice:
        return slice(self.hidden * (self.inputs + 1), self.hidden * (self.inputs + 2))

    @cached_property
    def linear_weights(self) -> slice:
        return slice(self.hidden * (self.inputs + 2), self.bias)

    @cached_property
    def bias(self) -> int:
        return self.hidden * (self.inputs + 2) + self.inputs * self.linear_path

    @cached_property
    def size(self) -> int:
        return self.bias + 1

    def layers(self, weights: Floats) -> Layers:
        """Unpack (..., networks, size)."""
        *batch, networks, _ = weights.shape
        return Layers(
            weights[..., self.hidden_weights].reshape(*batch, networks * self.hidden, self.inputs + 1),
            weights[..., None, self.output_weights],
            weights[..., self.output_weights.stop :],
            self.activation == "logsig",
        )

    def jacobian(self, weights: Floats, design: Floats, row_scale: Floats) -> Floats:
        """Each output's derivative by each weight, times its row's scale, as (runs, size, rows).

        `weights` is (runs, size), `design` (runs, inputs + 1, rows) and `row_scale` (runs, rows).
        """
        runs, width, rows = design.shape
        layers = self.layers(weights[:, None])
        nodes = layers.activations(design)[:, 0]
        slopes = nodes * (1 - nodes) if layers.logistic else 1 - nodes * nodes
        slopes *= weights[:, self.output_weights, None]
        scaled = design * row_scale[:, None]

        jacobian = np.empty((runs, self.size, rows), design.dtype)
        by_node = jacobian[:, self.hidden_weights].reshape(runs, self.hidden, width, rows, copy=False)
        np.multiply(slopes[:, :, None], scaled[:, None], out=by_node)
        np.multiply(nodes, row_scale[:, None], out=jacobian[:, self.output_weights])
        jacobian[:, self.output_weights.stop :] = scaled[:, -layers.direct.shape[-1] :]
        return jacobian
