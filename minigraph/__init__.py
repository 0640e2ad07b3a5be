"""minigraph"""
