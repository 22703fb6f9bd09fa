"""Anthropic's Messages API."""

from nextword.api.anthropic import messages, models

routes = (*messages.routes, *models.routes)
