"""What a container prints, and the copy of it that outlives the pod."""
