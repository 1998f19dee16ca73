"""An output type, its prompt's example and its call sites are one contract."""
