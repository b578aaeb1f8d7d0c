"""Runs in MLServer's environment. Saves the network on standard input as a scikit-learn model, at the path given."""

import json
import sys

import joblib
import numpy as np
from sklearn.neural_network import MLPRegressor

if __name__ == "__main__":
    layers = json.load(sys.stdin)
    weights = [np.array(matrix) for matrix in layers["weights"]]
    inputs, hidden = weights[0].shape
    model = MLPRegressor(hidden_layer_sizes=(hidden,), activation="tanh").partial_fit(np.eye(inputs), np.ones(inputs))
    model.coefs_, model.intercepts_ = weights, [np.array(vector) for vector in layers["biases"]]
    joblib.dump(model, sys.argv[1])
