"""Where an agent's card is served and looked for: the current path first, then the older one."""

CARD_PATHS = ("/.well-known/agent-card.json", "/.well-known/agent.json")
