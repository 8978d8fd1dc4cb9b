"""The joint model: NMT evidence, XLM-R and the estimator."""
