"""The adapters and the release check. `harness_kernel.managed` lists what is public."""
