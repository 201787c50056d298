"""Making spaces: training on text, and embedding with a model."""
