"""Modern models: their files, their back ends, and how a text becomes a vector."""
