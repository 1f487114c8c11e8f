"""Worked answers for notebook 17."""


def my_backward(layers, values, d_outputs):
    slopes = []
    blame = d_outputs  # of the present layer's weighted sums
    for k in reversed(range(len(layers))):
        W, _ = layers[k]
        d_W = values[k].T @ blame
        d_b = blame.sum(axis=0)
        slopes.insert(0, [d_W, d_b])
        if k > 0:  # the pixels need no blame
            d_hidden = blame @ W.T
            blame = d_hidden * (values[k] > 0)
    return slopes


ANSWERS = {
    "17.1": my_backward,
    # Every z is negative. So h is 0, which silences W2's slopes, and the ReLU blocks W1's.
    # At the start z has a variance of 2, so the largest of 64 × 128 is about 4 × 1.41.
    "17.2": -6,
    "17.3": "b",
}
