"""What happens after a release: training runs and their losses, proxy experiments, and the doctor."""
