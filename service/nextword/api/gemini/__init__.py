"""Google's Gemini API."""

from nextword.api.gemini import embed, generate, models

routes = (*generate.routes, *embed.routes, *models.routes)
