"""Models without XLM-R: text features, the random forest and the Lasso ensemble."""
