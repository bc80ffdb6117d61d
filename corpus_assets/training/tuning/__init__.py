"""Proxy experiments. Only `proxy` imports PyTorch; it, `trial`, `search` and `verdict` need nothing else but NumPy."""
