"""Equilibria and best responses: exact in the small games, and over bands of hands in hold'em."""
