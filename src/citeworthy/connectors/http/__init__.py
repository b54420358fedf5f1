"""The one HTTP and WebSocket client."""
