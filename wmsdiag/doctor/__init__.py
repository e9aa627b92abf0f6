"""Checks the wire contract against a tenant (`checkup`), or against a working client's recording (`comparison`)."""
