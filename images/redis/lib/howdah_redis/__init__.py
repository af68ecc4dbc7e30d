"""What runs beside Redis and Sentinel in their pods, and works while the operator is down."""
