"""What is private in telemetry, and how to find it in a Capsule."""
