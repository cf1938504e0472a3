"""What the tests share: real repositories, and a real client for the real server."""
