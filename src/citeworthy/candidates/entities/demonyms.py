"""What the people of a place are called in English, other than "-ian" for "-ia"."""

DEMONYMS = dict(
    pair.replace("_", " ").split(":")
    for pair in """
    Afghanistan:Afghan Africa:African Alaska:Alaskan Alberta:Albertan America:American
    Angola:Angolan Argentina:Argentinian Azerbaijan:Azerbaijani Bahrain:Bahraini
    Bangladesh:Bangladeshi Belarus:Belarusian Belgium:Belgian Brazil:Brazilian Britain:British
    Burma:Burmese Burundi:Burundian Cameroon:Cameroonian Canada:Canadian Chad:Chadian Chile:Chilean
    China:Chinese Congo:Congolese Costa_Rica:Costa_Rican Crimea:Crimean Cuba:Cuban Cyprus:Cypriot
    Denmark:Danish Ecuador:Ecuadorian Egypt:Egyptian England:English Eritrea:Eritrean
    Europe:European Fiji:Fijian Finland:Finnish Florida:Floridian France:French Gaza:Gazan
    Germany:German Ghana:Ghanaian Greece:Greek Guatemala:Guatemalan Guinea:Guinean Haiti:Haitian
    Hawaii:Hawaiian Honduras:Honduran Hungary:Hungarian Iceland:Icelandic Iran:Iranian Iraq:Iraqi
    Ireland:Irish Israel:Israeli Italy:Italian Jamaica:Jamaican Japan:Japanese Jordan:Jordanian
    Kazakhstan:Kazakh Kenya:Kenyan Korea:Korean Kosovo:Kosovar Kuwait:Kuwaiti Lebanon:Lebanese
    Libya:Libyan Malawi:Malawian Mali:Malian Malta:Maltese Mexico:Mexican Moldova:Moldovan
    Morocco:Moroccan Nepal:Nepalese Netherlands:Dutch Nicaragua:Nicaraguan Norway:Norwegian
    Pakistan:Pakistani Palestine:Palestinian Panama:Panamanian Paraguay:Paraguayan Paris:Parisian
    Peru:Peruvian Philippines:Filipino Poland:Polish Portugal:Portuguese Puerto_Rico:Puerto_Rican
    Qatar:Qatari Rome:Roman Rwanda:Rwandan Samoa:Samoan Saudi_Arabia:Saudi Scotland:Scottish
    Senegal:Senegalese Sicily:Sicilian Singapore:Singaporean Slovakia:Slovak Somalia:Somali
    Spain:Spanish Sri_Lanka:Sri_Lankan Sudan:Sudanese Sweden:Swedish Switzerland:Swiss
    Taiwan:Taiwanese Texas:Texan Thailand:Thai Tibet:Tibetan Tonga:Tongan Turkey:Turkish
    Uganda:Ugandan Ukraine:Ukrainian Uruguay:Uruguayan Uzbekistan:Uzbek Venezuela:Venezuelan
    Vienna:Viennese Vietnam:Vietnamese Wales:Welsh Yemen:Yemeni Zimbabwe:Zimbabwean
    """.split()  # noqa: SIM905
)
