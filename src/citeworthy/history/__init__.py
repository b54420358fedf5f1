"""What the stream has shown so far. It moves only forward, so it cannot look ahead."""
