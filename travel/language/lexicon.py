"""The words that the reader knows. Patterns match text as text.py normalises it: lower case, numbers as digits."""

import re

from ..tables.cells import folded


def any_of(words: str) -> str:
    """A pattern for any of the comma-separated words, each a pattern itself."""
    return rf"\b(?:{'|'.join(word.strip() for word in words.split(','))})\b"


NEGATION = any_of(
    "no, not, never, neither, nor, none, nobody, nothing, without, non, unable, cannot, "
    "avoid\\w*, exclud\\w+, except, skip\\w*, "
    "refrain\\w*, refus\\w+, omit\\w*, hates?, dislikes?, detests?, loathes?, anything but, "
    "anywhere but, other than, rather(?: \\w+)*? than, instead of, "
    "(?:steer|stay|keep)\\w* (?:\\w+ )?(?:clear|away), leav\\w+ out, rul\\w+ out, allerg\\w+, "
    "sick of, tired of, free (?:of|from), zero, "
    "terrified, scared, afraid, fear\\w*, phobi\\w+, petrified, frightened, nervous, anxious, "
    "averse, aversion, forget, drop, ditch, lost, "
    "keep (?:me|us) (?:out of|off), hold the, over(?= (?:it|the)), done with, had enough of, "
    "bad (?:time|experience), pass on, spare (?:me|us), phobic, intoleran\\w+, quit, g[ai]ven? up, "
    "too old for, sworn off, unwilling, reluctant, devoid, barring, minus"
)
# After a negation, these turn it round: "I don't mind driving", "nowhere that bans dogs".
REVERSAL = any_of(
    "mind, miss\\w*, problem, objection, prohibit\\w*, forbid\\w*, bans?, restrict\\w*, "
    "disallow\\w*, opposed, against, wait"
)
INDISPENSABLE = (
    r"\b(?:(?:not|never) (?:live|go|do|leave|survive|function|complete)(?: \w+){0,2}|would (?:riot|die|revolt))"
    r" without (?:\w+ )?$"
)
RULED_OUT = (
    r"(?:(?!that|which|where)\w+ ){0,2}(?:(?:is|are|will be|would be) (?:\w+ )?(?:out\b|off\b|not\b(?! (?:a "
    r"|an )?(?:problem|issue|negotiable|to be missed|optional))|a no\b|impossible)"
    r"|(?:should|must|will|does|do|can) (?:not\b(?! be (?:missed|skipped|left|an issue|a problem)| (?:restrict"
    r"|prohibit|forbid|ban|exceed|cost|matter))|be (?:avoided|excluded|skipped))"
    r"|(?:scares?|terrif\w+|frightens?)\b"
    r"|makes? (?:\w+ ){1,2}(?:sick|ill|nervous|anxious|panic)|off(?: (?:the )?(?:list|table|menu|itinerary"
    r"|plan))?$|(?:absolutely|definitely|certainly|please) not\b|no$|not$|(?:a )?(?:hard )?(?:no go|pass)\b"
    r"|phobia|allergy|intolerance|no thanks)"
)
CALENDAR = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember"
    r"|ober|ember)?\b|\w+day\b|tomorrow|week"
)
INDIFFERENT = any_of(
    "either, whichever, whatever, fine, ok, okay, open to, happy (?:to|with), "
    "do not (?:mind|care), does not matter, no preference, flexible"
)
LODGING = any_of(
    "hotels?, motels?, hostels?, rooms?, lodgings?, accomm?odations?, stays?, staying, "
    "airbnbs?, rentals?, beds?, sleep\\w*, apartments?, "
    "listings?, b&bs?, guesthouses?, inns?, nightly"
)
FOOD = any_of(
    "food, meals?, restaurants?, dining, dine, eat\\w*, dinners?, lunch(?:es)?, breakfasts?, cuisines?, culinary, grub"
)
TRANSPORT = any_of(
    "transport\\w*, flights?, (?:air)?fares?, getting (?:there|around), travel(?= (?:max|under|cap|at "
    "most|should|must))|travel (?:costs?|expenses|spend\\w*), (?:on|for) travel, "
    "(?:plane|train|bus) tickets, transit, trains?, gas, taxis?"
)
SIGHTS = any_of(
    "sights?, sightseeing, attractions?, admissions?, entry, entrance, activit\\w+, (?<!plane )(?<!train "
    ")(?<!bus )tickets?, museums?(?= (?:fees|entry|tickets)), fees, things to do"
)
MODES = {
    "flight": any_of(
        "flights?, fly, flies, flying, flown, (?:air|aero)?planes?, air ?travel, by air, airlines?, "
        "airports?, flyers?, flier, air transport\\w*"
    ),
    "self-driving": any_of(
        "self ?driv\\w+, drive, drives, driving, drivers?, cars?, truck, suv, (?:mini)?van(?! gogh), road ?trip\\w*, "
        "convertible, station wagon, jeep, rv, camper, (?:(?<=my )|(?<=our ))pickup, motor(?= down| up| over), "
        "behind the wheel, own vehicle, licen[cs]es?d?"
    ),
    "taxi": any_of("taxis?, cabs?, ubers?, lyfts?, ride ?shares?"),
    "train": any_of("trains?, rail, amtrak"),
    "bus": any_of("bus, buses, busses, (?<!\\d )coach(?:es)?, (?<!my )(?<!our )greyhound(?!s)"),
    "ferry": any_of("ferry, ferries"),
}
PETS = any_of(
    "pets?, dogs?, doggos?, doggy, doggie, pups?, pupp(?:y|ies), pooch(?:es)?, mutts?, cats?, "
    "kittens?, (?<!in the )kitty(?! stands| (?:is|of) \x00), rabbits?, bunny, parrots?, hamsters?, "
    "ferrets?, guinea pigs?, beagles?, corgis?, labradors?, labs?, retrievers?, poodles?, "
    "\\w*doodles?, terriers?, spaniels?, pugs?, bulldogs?, "
    "frenchies?, husky, huskies, dachshunds?, chihuahuas?, collies?, german shepherds?, hounds?, "
    "pit ?bulls?, schnauzers?, boxers?, whippets?, greyhounds,"
    "(?:(?<=my )|(?<=our ))greyhound, shih ?tzus?, yorkies?, rottweilers?, dalmatians?, "
    "shepherds?, tabby, felines?, canines?, tortoise, iguana, cockatiels?, great danes?, "
    "furry (?:friends?|companions?|family), fur bab(?:y|ies), 4 legged \\w+, (?:service|support) animals?"
)
YOUNG = (
    "toddlers?, bab(?:y|ies)(?! shower), infants?, newborns?, preschoolers?, kindergart\\w+, "
    "(?:first|second|third|1st|2nd|3rd) graders?, "
    "little ones?, little 1s?, little (?:girl|boy|guy)s?"
)
PEOPLE = (
    r"(?:people|persons?|travell?ers?|individuals?|guests?|passengers?|tourists?|members?|heads|attendees?|staff"
    r"|employees?|delegates?|participants?|players?)"
)
CHILDREN = "kids?, kiddos?, child, children, grandkids?, grandbab(?:y|ies), grandchild(?:ren)?, youngsters?"
RELATIVES = (
    "wife, husband, hubby, missus, spouse, partner, girlfriend, boyfriend, gf, bf, fiancee?, mom, mum, mother, "
    "dad, father, (?:mother|father|sister|brother) in law, sisters?, brothers?, siblings?, sons?, daughters?, "
    "cousins?, aunts?, uncles?, nieces?, nephews?, grandma, grandpa, grandmother, grandfather, grandsons?, "
    "granddaughters?, friends?, bro, buddy, buddies, pals?, mates?, bestie, colleagues?, co ?workers?, boss, "
    "roommates?, classmates?, companions?, teens?, teenagers?, boys?, girls?, girlfriends, old man, chaperones?, "
    "(?<=\\d )coach(?:es)?, teachers?, nanny, neighbou?rs?, teammates?, bridesmaids?, groomsmen, besties, gals?, "
    "lads?, step(?:son|daughter|mom|dad)s?, granny, nana, gran, significant other, (?:(?<=my )|(?<=a ))plus 1, "
    "plus 1(?! \\w), parents, grandparents, in laws, folks, twins, triplets, other half, better half"
)
CUISINE_WORDS = {
    "BBQ": "barbe[cq]ue, bar b q, brisket",
    "Japanese": "sushi, ramen",
    "Mexican": "tacos?, tex mex, burritos?",
    "Italian": "pasta",
    "Chinese": "dim sum",
    "Indian": "curry, curries",
    "Vietnamese": "pho",
    "Seafood": "sea food, oysters, fish, shellfish",
    "Bakery": "bakeries, pastries",
    "Desserts": "dessert",
    "Cafe": "coffee shops?",
    "Vegetarian": "veggie",
}
# Known as cuisines even where a catalogue has none, so that asking for one is never passed over.
COMMON_CUISINES = (
    "American",
    "Chinese",
    "French",
    "Greek",
    "Indian",
    "Italian",
    "Japanese",
    "Mediterranean",
    "Mexican",
    "Thai",
)
NICKNAMES = {
    "New York": "nyc, new york city, new york ny, ny, big apple, manhattan",
    "Philadelphia": "philly, phl, city of brotherly love",
    "Los Angeles": "la, lax, city of angels",
    "San Francisco": "sf, city by the bay, san fran, frisco, sfo",
    "Washington": "dc, washington dc",
    "Chicago": "chi town, chitown, windy city, chi, ord",
    "Atlanta": "atl, hotlanta",
    "Houston": "space city, bayou city, h town, htown, htx",
    "Austin": "atx",
    "Dallas": "dfw, big d",
    "San Antonio": "alamo city, satx, san antone",
    "San Diego": "sd",
    "Sacramento": "sac, sacto, sactown",
    "Seattle": "emerald city",
    "Boston": "beantown, bos",
    "Las Vegas": "vegas",
    "New Orleans": "nola, big easy",
    "Salt Lake City": "slc, salt lake",
    "Oklahoma City": "okc",
    "Kansas City": "kc",
    "Indianapolis": "indy",
    "Denver": "mile high city",
    "Detroit": "motor city",
    "California": "californian, golden state, cali, socal, norcal, ca",
    "Texas": "tx, texan, lone star state",
}
# Things that people require and that no field holds.
NO_DATA = any_of(
    "wheelchair\\w*, accessib\\w+, step free, disab\\w+, mobility, elevators?, lifts?, ground floor, "
    "ada, asl, braille, wi ?fi, internet, pools?, gyms?, "
    "spas?, saunas?, hot tubs?, jacuzzi, parking, ev charg\\w+, kitchen(?:ette)?s?, laundry, "
    "washer, cribs?, cots?, high ?chairs?, balcon\\w+, "
    "air condition\\w+, (?:king|queen|twin|double|separate) (?:size )?(?:beds?|rooms?), "
    "(?:ocean|sea) views?, (?:beach|ocean|water)front, bathtub, "
    "(?:private|own) bath\\w*, en ?suite, breakfast included, free breakfast, late check ?out, "
    "early check ?in, refundable, cancell?ation, "
    "allerg\\w+, gluten, celiac, coeliac, vegan, vegetarian, kosher, halal, dairy, lactose, "
    "nut free, keto, diabetic, non ?smoking, smoke free, "
    "non ?stop, direct flights?, layovers?, red ?eyes?, (?:business|first) class, "
    "(?:aisle|window) seats?, legroom, walking distance, insurance"
)
DEMAND = any_of(
    "must, needs?, needed, requir\\w+, (?:has|have|got) to, should, essential, necessary, "
    "mandatory, deal ?breaker, non negotiable, make sure, "
    "ensure, only, at (?:least|most), (?:no|not) (?:more|less|later|earlier) than, max\\w*, "
    "minimum, can not, under, within, near, close to"
)
LIKING = any_of(
    "lov\\w+, adores?, enjoy\\w*, fond, keen, (?:am|is|are|really|big|very|so|super) into, "
    "interest\\w*, fans?, buffs?, nerds?, geeks?, nuts?, junkies?, "
    "enthusiasts?, obsess\\w+, mad, crazy, suckers?, passion\\w*, fascinat\\w+, happiest, "
    "favou?rite, (?<!would )likes?, big on, "
    "soft spot, can not get enough, thing for, foodies?, lives? for, dreams?, hobby, bonus"
)
DISLIKING = any_of(
    "hates?(?! to miss), dislikes?, detests?, loathes?, bores?, bored, boring, can not stand, "
    "not (?:\\w+ )?(?:\\w+ )?(?:fans?|into|keen|interested|like|enjoy|care for|thing|big on), "
    "no interest, steer clear, stay away, avoid\\w*, skip, nothing, no, spare (?:me|us), depress\\w*, "
    "creeps?, freaks? (?:me|us), annoy\\w*, not really, not 1 for, not much (?:of|for), turn off, sick of, tired of, "
    "rather not, zero interest"
)
# Words that frame a request and state nothing by themselves.
FRAMING = frozenset(
    "a able about accommodate accommodating accommodation accommodations accompanied accompany accordingly "
    "account across actually add addition additional additionally adhere adjust adjusted adventure advice "
    "advise after afternoon afterwards again ahead aim aiming all allocate allocated allot allotted allow "
    "allowed allowing allows along already also alright although altogether always am amount an and another "
    "any anyone anything anyway anywhere appreciate appreciated appropriate approx approximately are area "
    "aren around arrange arranged arrangement arrangements arranging arrival arrive arrives arriving as aside "
    "ask aspect aspects assist assistance at available away awesome back based basically be bear because been "
    "before begin beginning begins being beside besides best better between big bit book booked booking both "
    "break bring bringing budget budgeted build but by call can capped care case cater catering certain "
    "chance change changed cheers choice choices choose cities city combined come comes comfortable coming "
    "commence commences commencing complete comprehensive concerned concerning concerns conclude concludes "
    "concluding conditions confirm consider consideration considerations considering consist consisting "
    "consists constraint constraints convenience cost costs could course cover covered covering covers craft "
    "crafting create creating crucial cuisine cuisines culinary curate current currently daily date dates day "
    "days decided definitely delicious depart departing departs departure departures design designed "
    "designing desire desired destination destinations detail detailed details develop developing devise "
    "devising did dietary different dine dining dinner dish dishes distinct diverse do does doing done down "
    "draft drop due duration during each easy eat eating either else embark embarking encompass encompassing "
    "end ending ends enjoy enjoying enough ensure ensuring entire entirety especially essential estimated etc "
    "even evening ever every everyone everything exactly exceed exceeding excited expect expected expenses "
    "experience experiences experiencing exploration explore exploring extend extra factor family fancy far "
    "feasible feel few figure fill finally find fine finish first fit fits fixed flexibility flexible focus "
    "follow followed following fond food foods for formulate forward free friendly from full fun further "
    "furthermore generate generating get getaway gets getting give given glad go goal goes going gonna good "
    "got great group guidance guide guys had handle happy has have having he head headed heading hello help "
    "helping her here hey hi him his hit holiday home hope hoping host hosting hotel hotels house how however "
    "i idea ideal ideally ideas if imperative important importantly in include included includes including "
    "incorporate indeed individual individuals indulge info instead intend intended intending intent "
    "intention interest interested into involve involves involving is issue issues it items itinerary its "
    "journey journeys just keen keep keeping kind kindly know last lasting lastly lasts later leave leaves "
    "leaving leg let lets like likes limit limitations limited limits list little live local location "
    "locations lodging lodgings lol long look looking lot love lovely lovers lunch made mainly make making "
    "manage many map matter max maximum may maybe me meal meals mean means meet method methods might mind mix "
    "mode modes moment money more moreover morning most move moving much multiple must my myself nearby "
    "necessary need needed needs neither new next nice night nights no none nor not note nothing now number "
    "of off offer offering offers oh ok okay on once one only onto open opportunity opt option options or "
    "order organise organize organizing origin originate originating other others otherwise our ours "
    "ourselves out outline outlined over overall own part particular particularly party penny people per "
    "perfect perhaps period permissible permit permits permitted permitting person personal persons pick "
    "place places plan planned planning plans please pls plus plz point policies policy possibility possible "
    "possibly prefer preferable preferably preference preferences preferred preferring prefers prepare "
    "prepared pretty probably problem proceed propose provide provided provides providing purpose put putting "
    "quick quite range rather ready really recommend recommendations regard regarding regards relaxed rely "
    "remain remember rent request require required requirement requirements requires requiring reserve rest "
    "restaurant restaurants restrict restricted restriction restrictions return returning revised right room "
    "rooms roughly round route rule rules run running runs said sample sampling savor say schedule scheduled "
    "see seeing seek seeking seems select send separate serve serves serving set sets setting several she "
    "short should show sightseeing simply since so solo some someone something sometime somewhere sort sounds "
    "span spanning spans special specific specifically specified spend spending spot spots start starting "
    "starts state stay staying stays stick still stop stopping stops strict strictly strong such suggest "
    "suggestions suit suitable sure swing take takes taking taste tasting terms than thank thanks that the "
    "their them then there therefore these they thing things think thinking this those though thought through "
    "throughout thru thus thx till time times to together too tops total tour touring tours toward towards "
    "transport transportation travel traveled traveler travelers traveling traveller travellers travelling "
    "travels trip trips try trying type types ultimately under unique until up updated upon us use using "
    "utilize vacation varied variety various venture very via visit visited visiting visits vital wanna want "
    "wanted wanting wants was way ways we welcome well were what whatever when where whether which whichever "
    "while whilst who whole why will willing wish wishes with within without wonderful wondering work working "
    "works would yeah year yes yet you your conducive emphasize hence clarify notably insist subject "
    "strangers eager non establishments construct initiating featuring opportunities venturing seekers "
    "solitary catered mentioned thereby furnish compile assemble adhering abide".split()
)
TASTE_WORDS = frozenset(
    "adore bore bored buff crazy dislike fan hate love mad nut obsessed stand steer clear avoid skip kid son "
    "daughter wife husband".split()
)


def content_words(text: str) -> frozenset[str]:
    """The words that carry a text's subject, without plural endings."""
    words = (word for word in folded(text).split() if word not in FRAMING and len(word) > 2 and not word.isdigit())
    return frozenset(re.sub(r"(?<=[^s])s$", "", word) for word in words) - TASTE_WORDS


def subject_of(wish: str) -> str:
    """The kind of place that a wish is about."""
    return "restaurant" if re.search(FOOD, wish.lower()) else "stay" if re.search(LODGING, wish.lower()) else "sight"
