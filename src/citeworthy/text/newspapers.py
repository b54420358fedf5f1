"""The names of widely cited publications, for documents that give only their host."""

_NAMES = """
abc.net.au ABC News (Australia); abcnews.go.com ABC News; aljazeera.com Al Jazeera;
apnews.com Associated Press; arstechnica.com Ars Technica; arxiv.org arXiv;
asahi.com The Asahi Shimbun; axios.com Axios;
bangkokpost.com Bangkok Post; bbc.co.uk BBC; bbc.com BBC; billboard.com Billboard;
bloomberg.com Bloomberg News; bostonglobe.com The Boston Globe;
businessinsider.com Business Insider;
businessinsider.de Business Insider; buzzfeednews.com BuzzFeed News; cbc.ca CBC;
cbsnews.com CBS News; channelnewsasia.com CNA; chicagotribune.com Chicago Tribune;
chinadaily.com.cn China Daily; cnbc.com CNBC; cnet.com CNET; cnn.com CNN; coindesk.com CoinDesk;
corriere.it Corriere della Sera; csmonitor.com The Christian Science Monitor; ctvnews.ca CTV News;
dailymail.co.uk Daily Mail; dailystar.co.uk Daily Star; dawn.com Dawn; deadline.com Deadline;
denverpost.com The Denver Post; derstandard.at Der Standard; detroitnews.com The Detroit News;
dw.com Deutsche Welle; economist.com The Economist; elmundo.es El Mundo; elpais.com El País;
engadget.com Engadget; eonline.com E! Online; espn.com ESPN; euronews.com Euronews;
ew.com Entertainment Weekly; express.co.uk Daily Express; faz.net Frankfurter Allgemeine Zeitung;
folha.uol.com.br Folha de S.Paulo; forbes.com Forbes; foreignpolicy.com Foreign Policy;
fortune.com Fortune; foxnews.com Fox News; foxsports.com Fox Sports; france24.com France 24;
ft.com Financial Times; gamespot.com GameSpot; gizmodo.com Gizmodo; haaretz.com Haaretz;
heise.de Heise Online; hindustantimes.com Hindustan Times;
hollywoodreporter.com The Hollywood Reporter; huffingtonpost.com HuffPost; huffpost.com HuffPost;
ign.com IGN; independent.co.uk The Independent; indianexpress.com The Indian Express;
indiewire.com IndieWire; irishtimes.com The Irish Times; japantimes.co.jp The Japan Times;
jpost.com The Jerusalem Post; koreaherald.com The Korea Herald; lanacion.com.ar La Nación;
latimes.com Los Angeles Times; lefigaro.fr Le Figaro; lemonde.fr Le Monde; liberation.fr Libération;
lwn.net LWN.net; marketwatch.com MarketWatch; mirror.co.uk Daily Mirror;
nationalgeographic.com National Geographic; nationalpost.com National Post; nbcnews.com NBC News;
ndtv.com NDTV; news.sky.com Sky News; newscientist.com New Scientist; newsweek.com Newsweek;
newyorker.com The New Yorker; nos.nl NOS; npr.org NPR; nrc.nl NRC; nrk.no NRK;
nydailynews.com New York Daily News; nypost.com New York Post; nytimes.com The New York Times;
nzherald.co.nz The New Zealand Herald; nzz.ch Neue Zürcher Zeitung; pbs.org PBS; pcmag.com PCMag;
people.com People; pitchfork.com Pitchfork; politico.com Politico; politico.eu Politico Europe;
popularmechanics.com Popular Mechanics; propublica.org ProPublica; repubblica.it la Repubblica;
reuters.com Reuters; rfi.fr RFI; rnz.co.nz RNZ; rollingstone.com Rolling Stone;
rt.com RT; rte.ie RTÉ;
scientificamerican.com Scientific American; scmp.com South China Morning Post;
seattletimes.com The Seattle Times; sfchronicle.com San Francisco Chronicle; sfgate.com SFGate;
slate.com Slate; smh.com.au The Sydney Morning Herald; spiegel.de Der Spiegel;
standard.co.uk Evening Standard; straitstimes.com The Straits Times;
sueddeutsche.de Süddeutsche Zeitung; svt.se SVT; tagesschau.de Tagesschau;
techcrunch.com TechCrunch; technologyreview.com MIT Technology Review;
telegraph.co.uk The Daily Telegraph; theage.com.au The Age; theatlantic.com The Atlantic;
theconversation.com The Conversation; theglobeandmail.com The Globe and Mail;
theguardian.com The Guardian; thehill.com The Hill; thehindu.com The Hindu;
theintercept.com The Intercept; theregister.com The Register; thestar.com Toronto Star;
thesun.co.uk The Sun; thetimes.co.uk The Times; thetimes.com The Times; theverge.com The Verge;
time.com Time; timesofindia.indiatimes.com The Times of India;
timesofisrael.com The Times of Israel; usatoday.com USA Today; vanityfair.com Vanity Fair;
variety.com Variety; venturebeat.com VentureBeat; voanews.com Voice of America; vox.com Vox;
washingtonpost.com The Washington Post; welt.de Die Welt; wired.com Wired;
wsj.com The Wall Street Journal; wyborcza.pl Gazeta Wyborcza; yle.fi Yle; zdnet.com ZDNET;
zeit.de Die Zeit
"""
_BY_HOST = dict(entry.strip().split(" ", 1) for entry in _NAMES.split(";"))


def newspaper_at(host: str) -> str:
    """The name of the publication at a host or a domain above it, or ""."""
    labels = host.lower().split(".")[-10:]
    domains = (".".join(labels[start:]) for start in range(len(labels)))
    return next((_BY_HOST[domain] for domain in domains if domain in _BY_HOST), "")
