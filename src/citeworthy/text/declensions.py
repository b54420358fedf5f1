"""How each language inflects names.

Snowball's stemmers are made for common words: they cut the forms of one name differently, and
different names alike. These tables say only what a name's own cases look like.

A table is a list of rules, one a line or parted by semicolons. "a: y ie" says that a name which
ends in -a may be written with -y or -ie in its place, and "-" stands for no letters. In
"(s|l)(a|e)", each choice is followed by each of the next. Accents are ignored, as in all matching.
"""

from typing import NamedTuple


class Declension(NamedTuple):
    """One language's tables."""

    endings: str = ""
    stems: str = ""
    """Changes to the end of the stem, which come only with one of the `endings`."""
    phrases: str = ""
    """Endings that only the words of a longer name take. They would make one word another."""
    prefixes: str = ""
    """Words that are joined to the front of a name, with what they replace there."""


_RUSSIAN = Declension(
    endings="""
        -: а у е ом ем ым; ь й: я ю е ем и; ь: ью
        а: ы и е у ой ою ей; я: и е ю ей; о: а у е ом
        ый ий ой: ого ому ым им ом; ий: его ему ем; ая: ой ей ую; яя: ей юю
        ое: ого ому ым им ом; ее: его ему им ем; е: я ю ем и; ые: ых ым ыми; ие: их им ими
        ы и: ов ев ей ам ям ами ями ах ях; ы: -
    """,
    stems="ец: ц йц; лец: льц; ок ек: к; ел: л; ет: т; ев: ьв",
)
_UKRAINIAN = Declension(
    endings="""
        -: а у е і ом ем ові еві им я ю; ь й: я ю і ем єм еві єві; ь: ью
        а: и і у о ою ею ої ій; я: і ю ею єю; о: а у і ом ові; е: ого ому им я ю ем
        ий ій: ого ому им ім; ка: ці; га: зі; ха: сі
        и і: ів ам ям ами ями ах ях; і: их им ими; и: -
    """,
    stems="ів: ов ев єв; іль: ол; іг: ог оз; ець: ц; ок: к; ь: -; к: ц; г: з",
)
_BELARUSIAN = Declension(
    endings="""
        -: а у е ы ам ом ем ым; ь й: я ю і ем; а: ы і е у ай ой; я: і ю яй ей
        і ы: ага аму ім ым; ая: ай ую; ка: цы; ў: ва ву ве вым вам
    """
)
_POLISH = Declension(
    endings="""
        -: a u owi em iem ie e owie ów om ami ach; a: y i e ie o ej iej
        ja ia: ji ii; ia: i; ka: ce; ga: dze; ra: rze; ta: cie; da: dzie; cha: sze; sta: ście
        t: cie; d: dzie; r: rze; st: ście; k: cy; o: a u i y e ie em iem owi; to: cie; ro: rze
        i: iego iemu im; y: ego emu ym; e: a u em ego emu ym im ych ich ymi imi
        y i e: ów om ami ach; y: -; cy: iec; ie: ii; in: ie ów om ami ach; anin: an
    """,
    stems="ek: k; ec iec: c; eł: ł; er: r; ń: ni; ś: si; ć: ci; ź: zi",
)
_CZECH_AND_SLOVAK = Declension(
    endings="""
        -: a u e i ovi em om ův ova ovo ovy ově ovu ovou ových; a: y e u o ou i ovi om em ej
        -: ho mu; a: ův ova ovo ovy ově; ea: eji eje; us es os: a u ovi em
        ka: ce; ha ga: ze; cha: še; k: ce; o: a u e em om ovi; e: i í em
        y ý í: ého ému ém ým ího ímu ím om; é: ého ému ém ých ým ými
        y e: ů ům ám ách ech ích ím ami emi ov och iach iam; y: -; ice: ic; ia: ie ii iu iou
    """,
    stems="ek ok: k; ec: c; el: l; eň: n",
)
_SOUTH_SLAVIC = Declension(
    endings="""
        -: a u om em ov ova ovo ovu ove ovi ovog ovom ovim ovoj ev eva evo evu ja ju jem
        a: e i u o om oj; ka: ci; ga: zi; o e: a u om em; i: og om em im oga ega emu ija iju ijem
        e: ih im ama ah
        -: а у ом ем ов ова ово ову ове ови овог овом ев ева ево еву
        а: е и у ом ој; ка: ци; га: зи; о е: а у ом ем; и: ог ом ем им ија ију; е: их им ама
    """,
    stems="ac ec: c; ak ek: k; ar er: r; ац: ц; ак: к; ар: р",
)
_LITHUANIAN = Declension(
    endings="""
        as: o ui ą u e ai; is ys: io iui į iu yje; tis: čio čiui čiu; dis: džio džiui džiu
        us: aus ui ų umi uje; a: os ai oje; ė: ės ei ėje; ai: ų ams us ais uose
        os: ų oms as omis ose; -: as is o ui u e
    """
)
_LATVIAN = Declension(
    endings="s: a am u; is: a im i; a: as ai am u; e: es ei em i; as: u ām ās; i: u iem us os"
)
_GREEK = Declension(
    endings="ος: ου ο ον ε; ης: η ου; ας: α; ες: ε ων; α: ας; η: ης; ο: ου; οι: ων ους; ι: ιου"
)
_BULGARIAN = Declension(phrases="-: ят я ът а та то те от")
_ROMANIAN = Declension(endings="-: ul ului lui; a: ei ii; ea: ii; ia: iei; ul: ului; ele: elor")
_ALBANIAN = Declension(endings="-: i it in u ut un; i u: it in ut un; a ë: ës ën a; ia: isë inë")
_FINNISH = Declension(
    endings="""
        -: (-|i)(n|a|ta|ssa|sta|lla|lta|lle|ksi|na|t)(-|kin|kaan)
        -: iin seen (h)(a|e|i|o|u)(n); a: aan; e: een; i: iin; o: oon; u: uun; y: yyn
        a: o(ja|jen|iden|ihin|issa|ista|illa|ilta|ille)
        at: o(ja|jen|iden|ihin|issa|ista|illa|ilta|ille) ain i(a|en|in|ssa|sta|lla|lta|lle)
        et it: i(a|en|in|ssa|sta|lla|lta|lle) e(ja|ihin|issa|ista|illa|ille); et: ten
        nen: sta
    """,
    stems="""
        i: e; nen: se; s: kse; us: ude ute; e: ee; as: aa
        kka: ka; kki: ki; kko: ko; kku: ku; ppa: pa; ppi: pi; ppo: po
        tta: ta; tti: ti; tto: to; ttu: tu; nki: ngi; nko: ngo; nka: nga
        nti: nni; nta: nna; nto: nno; lta: lla; lto: llo; rta: rra; mpi: mme
        ta: da; to: do; tu: du; ti: de di; ki: e; ku: u; ka: a; po: vo
        llat: ltat; pit: ppit; aat: at
    """,
)
_ESTONIAN = Declension(
    endings="-: i a u (-|i|a|u|e)(s|st|sse|l|lt|le|ks|ga|ta|ni|na|t|d)",
    stems="i: e; ne: se; kk: k; pp: p; tt: t",
)
_HUNGARIAN = Declension(
    endings="""
        -: (b|n|r)(a|e) (b)(a|e)(n) (n)(a|e)(k|l) (b|r|t)(ól) (h)(o|e)(z) (v)(a|e)(l) ig ért ként
        -: (-|o|e|a)(t|n) i
        -: (b|c|d|f|g|k|l|m|n|p|r|s|t|y|z)(al|el)
    """,
    stems="sz: ss; ny: nn; gy: gg; cs: cc",
)
_TURKISH = Declension(
    # A person's or place's ending follows an apostrophe, and the matcher finds that itself.
    phrases="-: (-|n|y)(i|ı|u|a|e|in|un|la|le) (-|n)(d|t)(a|e)(-|n|ki)"
)
_AZERBAIJANI = Declension(endings="-: (-|n)(ı|u)(-|n) (-|y)(a|ə) (-|n)(d)(a|ə)(-|n)")
_KAZAKH = Declension(
    endings="-: (н|д|т)(ың|ің|ы|і|а|е|ан|ен) (ғ|қ)(а) (г|к)(е) (м|б|п)(ен) нда нде"
)
_GERMAN = Declension(endings="-: s es; nde: nden", phrases="e: en er; er es: en em e")
_GENITIVE_S = Declension(endings="-: s")
_ICELANDIC = Declension(
    endings="""
        -: s i ar u ur um; ur: - s i ar; i: a; a: u; nn: n ns ni; ll: l ls li; ir: i is ur
        in: (-|j)(unum|anna); ið: inu ins; ar: um a
    """
)
_BASQUE = Declension(
    endings="-: (-|e)(k|ko|n|ra|tik|ren|ri|rekin|rentzat|z) (-|r)(i|ekin|entzat) go"
)
_ARMENIAN = Declension(endings="-: (-|յ)(ի|ին|ից|ով|ում) ը ն")
_GEORGIAN = Declension(endings="- ი: ს მ მა ის ით ად ში ზე თან ისთვის იდან; ა ე: ის ით იდან")
_BENGALI = Declension(endings="-: র ের কে তে ে য় য়ের")
_MARATHI = Declension(endings="-: (-|ा|ां|ं)(ने|नी|ला|ना|चा|ची|चे|च्या|त|तील|मध्ये|वर|साठी|कडे)")
_GUJARATI = Declension(endings="-: ના ની નો નું ને માં થી એ ે")
_NEPALI = Declension(endings="-: ले लाई को का की मा बाट सँग")
_TAMIL = Declension(endings="்: ின் ில் ை ுக்கு ிடம் ுடன்; -: (வ|ய)(ின்|ில்|ை|ுக்கு|ிடம்|ுடன்) க்கு")
_TELUGU = Declension(endings="-: లో కు కి ను ని తో పై")
_KANNADA = Declension(endings="-: (ಯ|ದ|ನ)(-|ಲ್ಲಿ|ಿಂದ|ನ್ನು) ಗೆ ಕ್ಕೆ; ು ್: (ಿನ)(-|ಲ್ಲಿ|ಿಂದ) ಿಗೆ ನ್ನು")
_MALAYALAM = Declension(
    endings="""
        -: (യ)(ിൽ|ിലെ|ിലേക്ക്|ുടെ|െ|ും|ോട്) ക്ക്; ്: ിൽ ിലെ ിന്റെ ിന് ിനെ
        ം: (ത്ത)(്|െ|ിൽ|ിലെ|ിന്റെ); ൻ: ന്റെ നെ ന്
    """
)
_UZBEK = Declension(endings="-: ning ni ga ka qa da dan dagi")
_KYRGYZ = Declension(endings="-: (н|д|т)(ын|ин|ун|үн|ы|и|у|ү) (д|т)(а|е|о|ө)(-|н) (г|к)(а|е|о|ө)")
_AMHARIC = Declension(endings="-: ን ም ና", prefixes="-: የ በ ለ ከ")
_ARABIC = Declension(endings="-: ا", prefixes="-: و ف (-|و|ف)(ب|ل|ك); ال: (-|و|ف)(لل)")
_HEBREW = Declension(prefixes="-: ו ש וש כש (-|ו|ש|כש)(ב|ל|מ|כ); ה: (-|ו|ש|כש)(ב|ל|כ)")

DECLENSIONS = {
    "am": _AMHARIC,
    "ar": _ARABIC,
    "az": _AZERBAIJANI,
    "be": _BELARUSIAN,
    "bn": _BENGALI,
    "de": _GERMAN,
    "el": _GREEK,
    "et": _ESTONIAN,
    "eu": _BASQUE,
    "fi": _FINNISH,
    "gu": _GUJARATI,
    "he": _HEBREW,
    "hu": _HUNGARIAN,
    "hy": _ARMENIAN,
    "is": _ICELANDIC,
    "ka": _GEORGIAN,
    "kk": _KAZAKH,
    "kn": _KANNADA,
    "ky": _KYRGYZ,
    "lt": _LITHUANIAN,
    "lv": _LATVIAN,
    "ml": _MALAYALAM,
    "mr": _MARATHI,
    "ne": _NEPALI,
    "pl": _POLISH,
    "ro": _ROMANIAN,
    "ru": _RUSSIAN,
    "sq": _ALBANIAN,
    "ta": _TAMIL,
    "te": _TELUGU,
    "tr": _TURKISH,
    "uk": _UKRAINIAN,
    "uz": _UZBEK,
    **dict.fromkeys(("bg", "mk"), _BULGARIAN),
    **dict.fromkeys(("cs", "sk"), _CZECH_AND_SLOVAK),
    **dict.fromkeys(("bs", "hr", "sl", "sr"), _SOUTH_SLAVIC),
    **dict.fromkeys(("da", "nl", "no", "sv"), _GENITIVE_S),
}
"""By language code."""
