"""All that talks to other machines goes through here, so that limits and guards hold everywhere."""
