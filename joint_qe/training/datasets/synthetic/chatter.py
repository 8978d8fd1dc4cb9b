"""What a chatbot says around a translation, or instead of one. A model wrote these, and no speaker has checked them."""

_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "ru", "zh", "ja")


def _wordings(*rows: str) -> list[dict[str, str]]:
    """Each row says one thing, in English and then in as many of the other languages as it has."""
    return [dict(zip(_LANGUAGES, (text.strip() for text in row.split("|")), strict=False)) for row in rows]


PREFACES = _wordings(
    """Here is the translation: | Hier ist die Übersetzung: | Voici la traduction : | Aquí está la traducción:
    | Aqui está a tradução: | Ecco la traduzione: | Вот перевод: | 以下是翻译： | 翻訳は次のとおりです：""",
    """Sure! Here you go: | Gerne! Bitte sehr: | Bien sûr ! Voilà : | ¡Claro! Aquí tienes: | Claro! Aqui está:
    | Certo! Ecco qui: | Конечно! Пожалуйста: | 当然！请看： | もちろんです！どうぞ：""",
    "Translation: | Übersetzung: | Traduction : | Traducción: | Tradução: | Traduzione: | Перевод: | 译文： | 翻訳：",
    """The text can be translated as follows: | Der Text lässt sich so übersetzen: | Le texte peut se traduire ainsi :
    | El texto se puede traducir así: | O texto pode ser traduzido assim: | Il testo si può tradurre così:
    | Текст можно перевести так: | 这段文字可以翻译如下： | この文は次のように翻訳できます：""",
    """Of course, I'm happy to help. | Natürlich, ich helfe gern. | Bien sûr, je vous aide volontiers.
    | Por supuesto, te ayudo con gusto. | Claro, ajudo com prazer. | Certo, ti aiuto volentieri.
    | Конечно, я с радостью помогу. | 当然，我很乐意帮忙。 | もちろん、喜んでお手伝いします。""",
    """Okay, this is what it says: | Okay, das steht dort: | D'accord, voici ce qui est écrit :
    | Vale, esto es lo que dice:""",
    "Certainly. The translated text is below. | Gewiss. Der übersetzte Text steht unten.",
    "A natural way to say this would be: | Natürlich klingt es so: | Une façon naturelle de le dire serait :",
)
NOTES = _wordings(
    """Let me know if you need anything else. | Sag Bescheid, wenn du noch etwas brauchst.
    | Dites-moi si vous avez besoin d'autre chose. | Avísame si necesitas algo más. | Avise se precisar de mais algo.
    | Fammi sapere se ti serve altro. | Дайте знать, если нужно что-то ещё. | 如果还需要别的，请告诉我。
    | 他に必要なことがあればお知らせください。""",
    """I hope this helps! | Ich hoffe, das hilft! | J'espère que cela vous aide ! | ¡Espero que te sirva!
    | Espero que ajude! | Spero che sia utile! | Надеюсь, это поможет! | 希望对你有帮助！ | お役に立てば幸いです！""",
    """(Note: the wording depends on the context.) | (Hinweis: Der Wortlaut hängt vom Kontext ab.)
    | (Remarque : la formulation dépend du contexte.) | (Nota: la redacción depende del contexto.)""",
    """Would you like a more formal version? | Möchten Sie eine förmlichere Fassung?
    | Souhaitez-vous une version plus formelle ? | ¿Quieres una versión más formal?""",
)
REFUSALS = _wordings(
    """I'm sorry, but I can't help with that. | Es tut mir leid, aber dabei kann ich nicht helfen.
    | Désolé, mais je ne peux pas vous aider. | Lo siento, pero no puedo ayudar con eso.
    | Desculpe, mas não posso ajudar com isso. | Mi dispiace, ma non posso aiutarti.
    | Извините, но я не могу с этим помочь. | 抱歉，我无法提供帮助。 | 申し訳ありませんが、お手伝いできません。""",
    """As an AI model, I cannot translate this text. | Als KI-Modell kann ich diesen Text nicht übersetzen.
    | En tant que modèle d'IA, je ne peux pas traduire ce texte. | Como modelo de IA, no puedo traducir este texto.""",
    """Please provide the text to translate. | Bitte geben Sie den zu übersetzenden Text an.
    | Veuillez fournir le texte à traduire. | Proporciona el texto que hay que traducir. | Forneça o texto a traduzir.
    | Fornisci il testo da tradurre. | Пришлите текст для перевода.
    | 请提供要翻译的文本。 | 翻訳する文を入力してください。""",
    """Could you give me more context? | Könnten Sie mir mehr Kontext geben?
    | Pourriez-vous me donner plus de contexte ?""",
)
