"""Ollama's API."""

from nextword.api.ollama import chat, embed, generate, models

routes = (*chat.routes, *generate.routes, *embed.routes, *models.routes)
