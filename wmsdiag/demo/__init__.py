"""A made-up Easy WMS tenant: seeded data behind the wire contract, as unforgiving as a real server.

It spells its own routes and shares nothing with the client but the C# parser, so it checks the client independently.
"""

TENANT = "DEMO"
USERNAME = "demo.support"
PASSWORD = "demo-password"
CLIENT_ID = "demo-client"
CLIENT_SECRET = "demo-client-secret"
