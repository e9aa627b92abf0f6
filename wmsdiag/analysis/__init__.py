"""What is worked out from a tenant's data: relations, and differences between tenants."""
