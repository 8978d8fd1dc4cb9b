"""Finding a glossary's terms in running text, where they are inflected."""
