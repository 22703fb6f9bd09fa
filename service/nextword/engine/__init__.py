"""The engine: a typed request goes in, and events come out. It knows no protocol and no Flask.

body -> a protocol parses -> Request -> Generation -> events -> the protocol formats -> reply
"""
