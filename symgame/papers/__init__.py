"""The objects of the papers, ready made as SymPy objects: `regression` and `regularisers`."""
