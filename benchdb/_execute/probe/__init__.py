"""The health check of model endpoints."""
