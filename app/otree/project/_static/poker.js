// Draws what shown.py sends, and sends back clicks. The server decides everything.

const ASK_EVERY = 5; // seconds between requests for news, which also let the server time people out
const PAUSE = 500; // milliseconds without buttons, so that a double click cannot hit the next one

let table = null;
let drawn = "";
let ticks = 0;

const element = (id) => document.getElementById(id);
const chips = (count) => `${count} ${Math.abs(count) === 1 ? "chip" : "chips"}`;
const capital = (word) => word[0].toUpperCase() + word.slice(1);
const opponent = (hand) => (hand.against_computer ? "the computer" : "your opponent");

function made(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function liveRecv(news) {
  table = news;
  drawClock();
  // Drawing the same table again would replace a button in the middle of a click.
  const content = JSON.stringify({ ...news, seconds_left: null });
  if (content === drawn) return;
  drawn = content;
  element("number").textContent = Math.max(table.number, 1);
  element("total").textContent = (table.total > 0 ? "+" : "") + chips(table.total);
  element("status").textContent = statusText();
  element("buttons").replaceChildren(...buttons());
  element("buttons").hidden = table.finished;
  element("finish").hidden = !table.finished;
  drawHand(table.hand);
}

function drawHand(hand) {
  element("felt").hidden = !hand;
  element("seat").textContent = hand ? `You are the ${["first", "second"][hand.seat]} player.` : "";
  element("log").replaceChildren(...(hand ? hand.decisions.map(logLine) : []));
  if (!hand) return;
  element("opponent").textContent = hand.against_computer ? "Computer" : "Opponent";
  element("own-put").textContent = `put in ${chips(hand.put[0])}`;
  element("other-put").textContent = `put in ${chips(hand.put[1])}`;
  element("pot").textContent = `Pot: ${chips(hand.put[0] + hand.put[1])}`;
  hand.cards.forEach((card, place) => {
    const shown = element(["own-card", "other-card", "board-card"][place]);
    shown.textContent = card ?? "?";
    shown.className = card ? "playing-card" : "playing-card face-down";
  });
}

function said(decision) {
  const who = decision.seat === table.hand.seat ? "You" : capital(opponent(table.hand));
  const did = { fold: "folded", check: "checked", call: "called", bet: "bet", raise: "raised" };
  const cost = decision.cost ? `, adding ${chips(decision.cost)}` : "";
  const late = decision.decided_by === "timeout" ? " (out of time)" : "";
  return `${who} ${did[decision.action]}${cost}${late}.`;
}

function logLine(decision, place, decisions) {
  const newRound = decision.board && !decisions[place - 1].board;
  return made("li", (newRound ? "Second round: " : "") + said(decision));
}

function result(hand) {
  const last = hand.decisions.at(-1);
  const [own, other, board] = hand.cards;
  const named = (card) => (card === board ? `a pair of ${card}s` : card);
  const shown = `You had ${named(own)}, and ${opponent(hand)} had ${named(other)}.`;
  const change = `You ${hand.won > 0 ? "won" : "lost"} ${chips(Math.abs(hand.won))}.`;
  return `${last.action === "fold" ? said(last) : shown} ${hand.won ? change : "It is a tie."}`;
}

function statusText() {
  const hand = table.hand;
  if (table.finished) return hand ? result(hand) : "Your group has played its last hand.";
  if (table.away) return "Your time ran out, so you are sitting out.";
  if (table.ready || !hand) return "Waiting for the others to be ready…";
  if (hand.won !== null) return result(hand);
  const last = hand.decisions.at(-1);
  let news = last && last.seat !== hand.seat ? said(last) : "";
  if (hand.cards[2] && !last.board) news += " The shared card is now face up.";
  if (!hand.cards[0]) news += " The second player cannot look at their card.";
  if (Object.keys(hand.moves ?? {}).length === 1) news += " With this card you have no choice.";
  return `${news} ${hand.moves ? "It is your turn." : `Waiting for ${opponent(hand)}…`}`.trim();
}

function button(label, detail, move) {
  const drawnButton = made("button", label, "btn btn-primary");
  const turn = table.hand?.turn;
  drawnButton.type = "button";
  drawnButton.append(made("small", detail));
  drawnButton.onclick = () => {
    element("buttons").disabled = element("finish").disabled = true;
    setTimeout(() => (element("buttons").disabled = element("finish").disabled = false), PAUSE);
    liveSend({ move, turn });
  };
  return drawnButton;
}

function buttons() {
  const hand = table.hand;
  if (table.finished || table.ready) return [];
  if (table.away) return [button("I am back", "", "next")];
  if (hand?.won !== null) return [button("Next hand", "", "next")];
  return Object.entries(hand.moves ?? {}).map(([move, cost]) => {
    const paid = cost ? `add ${chips(cost)}` : "add nothing";
    return button(capital(move), move === "fold" ? `lose ${chips(hand.put[0])}` : paid, move);
  });
}

function drawClock() {
  const { seconds_left: left, hand } = table;
  const running = left !== null && !table.away && !table.finished;
  const mine = Boolean(hand && !table.ready && (hand.moves || hand.won !== null));
  const words = mine ? "Time left for you" : "Time left for others";
  element("clock").textContent = running ? `${words}: ${left} s` : "";
  element("clock").classList.toggle("urgent", running && mine && left <= 10);
}

setInterval(() => {
  ticks += 1;
  if (table?.seconds_left > 0) table.seconds_left -= 1;
  if (table) drawClock();
  if (liveSocket.readyState !== WebSocket.OPEN) {
    element("clock").textContent = "The connection is lost. Trying again…";
  } else if (ticks % ASK_EVERY === 0 || table?.seconds_left === 0) {
    liveSend({});
  }
}, 1000);

liveSend({});
