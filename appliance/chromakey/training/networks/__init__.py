"""The networks, in PyTorch. Each is a fixed encoder, whose output is cached, and a part that learns."""
