"""A made-up Easy WMS tenant: seeded data behind the wire contract, as unforgiving as a real server.

The `engine` package answers its queries, as it does a dump's.
"""

TENANT = "DEMO"
USERNAME = "demo.support"
PASSWORD = "demo-password"
CLIENT_ID = "demo-client"
CLIENT_SECRET = "demo-client-secret"
