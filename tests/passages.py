"""Thirty passages from an imagined bicycle shop's help pages, each with a question that it answers.

All of it is model-written and model-labelled. Some questions share few words with their passage.
"""

import re

import numpy as np

TEXT = """
How long do I have to return a bike?
You may return an unused bike within thirty days of delivery. Keep the box, as the courier will not
collect it without one.

When will the refund reach my card?
Refunds go back to the card that you paid with. Your bank may take five working days to show the
money.

Do you ship to Norway?
We ship to the European Union, Norway and Switzerland. Outside the Union, customs duty is paid by
the buyer.

Where is my parcel?
When an order leaves the warehouse we email a tracking link, which shows where the parcel is and
when it should arrive.

Can I change the address on my order?
The delivery address can be changed from your account until the order is packed. After that, only
the courier can redirect it.

Is a cracked frame covered by the warranty?
The frame has a ten-year warranty against cracks and failed welds. Paint and crash damage are not
covered.

What size should I get if I am 180 cm tall?
Choose a frame size by height: small up to 168 cm, medium up to 182 cm, and large for anyone taller.

How much air goes in the tyres?
Pump road tyres to six bar and gravel tyres to three. Check the pressure weekly, as every tube
slowly loses air.

How do I fix a puncture?
To mend a puncture, lever off the tyre, find the hole in the tube, roughen it and press on a patch
for a minute.

Why do my brakes squeal?
Disc brakes squeal when oil gets on the pads. Clean the rotor with alcohol, and replace the pads if
the noise stays.

How often should the chain be oiled?
Wipe the chain and oil it every two hundred kilometres, or after each ride in the rain. Too much oil
gathers grit.

My gears keep skipping. What is wrong?
Gears that skip or hesitate usually mean a stretched cable. Turn the barrel adjuster half a turn and
try again.

How far can the electric bike go on one charge?
The electric models have a range of about eighty kilometres on a full charge, and less in hills or
cold weather.

How should I store the battery over winter?
Store the battery indoors, about half full, and top it up every two months. Frost shortens its life.

I forgot my password.
To reset a password, choose the link on the sign-in page. The email that we send is good for one
hour.

How do I delete my account and my data?
Write to support to close your account. We erase your personal data within a month, apart from
invoices.

Can I pay in instalments?
Orders over five hundred euros can be paid in twelve monthly instalments without interest, after a
credit check.

Do gift cards expire?
A gift card is valid for three years, online and in the shop. It cannot be exchanged for cash.

Is there a discount for students?
Students and apprentices get ten percent off accessories. The discount does not apply to bikes that
are on sale.

Are you open on Sunday?
The shop is open from nine to six on weekdays and until four on Saturday. It is closed on Sundays
and holidays.

Can I try a bike before buying it?
Book a test ride at the shop and bring your passport. You can take any model out for an hour at no
cost.

Does the bike come assembled?
Each bike arrives almost fully assembled. You attach the pedals and straighten the handlebar with
the tools in the box.

Which way does the left pedal unscrew?
The left pedal has a reverse thread, so it loosens clockwise. Grease both threads before you fit the
pedals.

My knees hurt when I ride.
Pain at the front of the knee often comes from a saddle that is too low. Raise it until your leg is
nearly straight.

Can I fit a child seat?
A child seat mounts on the rear rack of the city models, for children of up to twenty-two kilograms.

Someone took my bike. What now?
Report a theft to the police with the serial number, which is stamped under the frame, and then tell
your insurer.

When should I replace my helmet?
Replace a helmet after any crash, and otherwise after five years, since the foam hardens with age.

What does a service in the workshop cost?
A yearly service in our workshop costs sixty euros plus parts. The first one is free with a new
bike.

How do I get a VAT invoice for my company?
Enter your company name and VAT number at checkout, and the invoice will be attached to the
confirmation email.

Will you take my old bike in part exchange?
We buy used bikes of any brand. Send three photos for a quote, and the amount is taken off your next
order.
"""
_PAIRS = [each.split("\n", 1) for each in TEXT.strip().split("\n\n")]
QUESTIONS = [question for question, _ in _PAIRS]
PASSAGES = [passage.replace("\n", " ") for _, passage in _PAIRS]


def top_hits(embed):
    """The number of the nearest passage to each question, given a function from texts to rows."""
    return (np.array(embed(QUESTIONS)) @ np.array(embed(PASSAGES)).T).argmax(axis=1).tolist()


def top_hits_of_bm25():
    from rank_bm25 import BM25Okapi

    def words(text):
        return re.findall(r"\w+", text.lower())

    index = BM25Okapi(list(map(words, PASSAGES)))
    return [int(index.get_scores(words(question)).argmax()) for question in QUESTIONS]


def count_right(hits):
    return sum(hit == number for number, hit in enumerate(hits))
