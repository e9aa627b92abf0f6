"""What a snapshot holds of one step, in each of its forms, and how a new answer differs from that."""
