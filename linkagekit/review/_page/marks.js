// What differs between two values: whole words first, in any order, then letters in similar words.
const compare = (() => {
  const IDEOGRAPH = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u; // written without spaces
  const LETTER = /[\p{L}\p{N}\p{M}]/u;
  const DIGITS = /^\p{N}+$/u;
  // The share of letters that two words have in common. Under ALIKE it is chance, and under
  // CLEARLY_ALIKE it may be, unless the values are short or the words follow or lead equal ones.
  const ALIKE = 2 / 3;
  const CLEARLY_ALIKE = 0.8;
  const PART = 4; // letters, from which it is no chance that one word lies inside another
  const SHORT = 4; // words; also the most that may be written as one
  const EFFORT = 40000; // pairs of letters or of words; past it, marks are coarser but quick
  const DATE_ORDERS = [[2, 0, 1], [2, 1, 0], [1, 2, 0]];

  // Punctuation that changes a value: a symbol, a sign before or after, or a number's one decimal mark.
  const SIGNS = /[\p{Sm}\p{Sc}%]|(?<![\p{L}\p{N}])-(?=\.?\d)|(?<=[\p{L}\p{N}])[-#](?![^\s,;)])|(?<![\p{L}\d.,])\d*[.,]\d+(?![.,]?\d)/gu;
  const signsOf = ({ shown }) => (shown.join("").replace(/[\u2010-\u2014\u2212]/g, "-").match(SIGNS) ?? []).sort().join(" ").replaceAll(",", ".");

  function parse(text) {
    const shown = [...text];
    const folded = shown.map((letter) => letter.toLowerCase().replace("ς", "σ"));
    const words = [];
    let open = false;
    folded.forEach((letter, at) => {
      if (!LETTER.test(letter)) return (open = false);
      const alone = IDEOGRAPH.test(letter);
      if (!open || alone) words.push({ text: "", letters: [], place: words.length, partner: null });
      words.at(-1).text += letter;
      words.at(-1).letters.push(at);
      open = !alone;
    });
    return { shown, folded, words, marks: shown.map(() => "") };
  }

  const lettersOf = (words) => words.flatMap((word) => word.letters);
  const spell = (value, letters) => letters.map((at) => value.folded[at]);

  // The places [i, j] of a longest common subsequence.
  function common(a, b) {
    if (a.length * b.length > EFFORT) return [];
    const [short, long] = a.length <= b.length ? [a, b] : [b, a];
    const start = long.findIndex((_, at) => short.every((letter, k) => long[at + k] === letter));
    if (start >= 0) return short.map((_, k) => (short === a ? [k, start + k] : [start + k, k]));
    const width = b.length + 1;
    const best = new Uint16Array((a.length + 1) * width);
    for (let i = a.length - 1; i >= 0; i--)
      for (let j = b.length - 1, at = i * width + j; j >= 0; j--, at--)
        best[at] = a[i] === b[j] ? best[at + width + 1] + 1 : Math.max(best[at + 1], best[at + width]);
    const shared = [];
    for (let i = 0, j = 0; i < a.length && j < b.length; ) {
      if (a[i] === b[j]) shared.push([i++, j++]);
      else if (best[(i + 1) * width + j] >= best[i * width + j + 1]) i++;
      else j++;
    }
    return shared;
  }

  const inPlace = (a, b) => a.flatMap((letter, at) => (letter === b[at] ? [[at, at]] : []));

  function sharedLetters(a, b) {
    const shared = common(a, b);
    const fixed = a.length === b.length ? inPlace(a, b) : [];
    // In place, two swapped digits are both marked.
    return fixed.length && fixed.length >= shared.length - 1 ? fixed : shared;
  }

  function join(links, ours, theirs, more) {
    for (const word of ours) word.partner = theirs[0];
    for (const word of theirs) word.partner = ours[0];
    links.push({ ours, theirs, ...more });
  }

  // Longest runs first, so that a title inside a longer one is found in one piece.
  function linkEqualWords(a, b, links) {
    const places = new Map();
    for (const word of b.words) places.get(word.text)?.push(word.place) ?? places.set(word.text, [word.place]);
    const equal = (i, j) => a.words[i] && a.words[i].text === b.words[j]?.text;
    const runs = [];
    for (const { text, place: i } of a.words)
      for (const j of runs.length < EFFORT ? (places.get(text) ?? []) : []) {
        if (equal(i - 1, j - 1)) continue;
        let length = 1;
        while (equal(i + length, j + length)) length++;
        runs.push({ i, j, length });
      }
    runs.sort((x, y) => y.length - x.length || Math.abs(x.i - x.j) - Math.abs(y.i - y.j));
    for (const { i, j, length } of runs)
      for (let k = 0; k < length; k++)
        if (!a.words[i + k].partner && !b.words[j + k].partner) join(links, [a.words[i + k]], [b.words[j + k]]);
  }

  // Runs of free words that the other value may write as one, such as "Mary Ann" or a date.
  function spans(value, longest) {
    const found = [];
    for (const { place } of value.words)
      for (let end = place; end < place + longest && value.words[end]?.partner === null; end++) {
        const words = value.words.slice(place, end + 1);
        found.push({ words });
        if (words.length === 3 && words.every((word) => DIGITS.test(word.text)))
          for (const order of DATE_ORDERS) found.push({ words: order.map((k) => words[k]), turned: true });
      }
    return found.map((span) => ({ ...span, text: spell(value, lettersOf(span.words)) }));
  }

  function linkSimilarWords(a, b, links) {
    const free = (value) => value.words.filter((word) => !word.partner).length;
    const pairs = free(a) * free(b);
    if (pairs > EFFORT) return;
    const longest = pairs * SHORT * SHORT > EFFORT / 10 ? 1 : SHORT;
    const short = Math.max(a.words.length, b.words.length) <= SHORT;
    const linked = (i, j) => b.words[j] && a.words[i]?.partner === b.words[j];
    const options = [];
    const others = spans(b, longest);
    for (const x of spans(a, longest))
      for (const y of others) {
        if (x.words.length > 1 && y.words.length > 1) continue;
        const turned = x.turned || y.turned;
        const [ours, theirs] = [x.words[0], y.words[0]];
        const near = short || linked(ours.place - 1, theirs.place - 1) || linked(x.words.at(-1).place + 1, y.words.at(-1).place + 1);
        const sizes = [x.text.length, y.text.length];
        const least = near && !turned ? ALIKE : CLEARLY_ALIKE;
        const single = x.words.length + y.words.length === 2;
        const [inner, outer] = sizes[0] <= sizes[1] ? [ours.text, theirs.text] : [theirs.text, ours.text];
        const inside = Math.min(...sizes) >= PART ? outer.includes(inner) : outer.startsWith(inner) && !DIGITS.test(inner);
        const part = near && single && inside;
        const share = (count) => (2 * count) / (sizes[0] + sizes[1]);
        if (!part && (share(Math.min(...sizes)) < least || (turned && sizes[0] !== sizes[1]))) continue;
        const score = share((turned ? inPlace : common)(x.text, y.text).length);
        if (part || score >= least) options.push({ x, y, score, turned });
      }
    options.sort((p, q) => q.score - p.score || !!p.turned - !!q.turned);
    for (const { x, y, turned } of options)
      if (![...x.words, ...y.words].some((word) => word.partner))
        join(links, x.words, y.words, { shared: sharedLetters(x.text, y.text), moved: turned });
  }

  // In two dates or codes of one pattern, a number's place is its meaning.
  function linkByPlace(a, b, links) {
    const pattern = ({ words }) => words.map((word) => (DIGITS.test(word.text) ? word.letters.length : NaN));
    const [ours, theirs] = [pattern(a), pattern(b)];
    if (ours.length < 2 || ours.length !== theirs.length || ours.some((size, k) => size !== theirs[k])) return false;
    a.words.forEach((word, k) => {
      const shared = inPlace(spell(a, word.letters), spell(b, b.words[k].letters));
      if (2 * shared.length >= word.letters.length) join(links, [word], [b.words[k]], { shared });
    });
    return true;
  }

  // The longest chain of links that keeps its order stays; the rest have moved.
  function findMoved(links) {
    links.sort((p, q) => p.ours[0].place - q.ours[0].place);
    const ends = [];
    for (const link of links) {
      const length = ends.findLastIndex((end) => end.theirs[0].place < link.theirs[0].place) + 1;
      link.before = ends[length - 1];
      ends[length] = link;
    }
    for (let link = ends.at(-1); link; link = link.before) link.stays = !link.moved;
  }

  function markWords(a, b, links) {
    for (const value of [a, b]) for (const at of lettersOf(value.words)) value.marks[at] = "differs";
    for (const link of links) {
      const [ours, theirs] = [lettersOf(link.ours), lettersOf(link.theirs)];
      for (const [i, j] of link.shared ?? ours.map((_, k) => [k, k]))
        a.marks[ours[i]] = b.marks[theirs[j]] = link.stays ? "" : "moved";
    }
    // Neighbouring words get one mark between them, not one each.
    for (const { words, marks } of [a, b])
      for (const word of words.slice(1)) {
        const before = words[word.place - 1];
        const [from, to] = [before.letters.at(-1), word.letters[0]];
        const whole = marks[to] === "moved" || !(word.partner || before.partner);
        if (whole && marks[from] === marks[to]) marks.fill(marks[to], from, to);
      }
  }

  // Where the letters all agree, "-5" and "5" must still not look alike.
  function markPunctuation(a, b) {
    const gaps = (value) => {
      const found = [[]];
      value.folded.forEach((letter, at) => (LETTER.test(letter) ? found.push([]) : found.at(-1).push(at)));
      return found;
    };
    const others = gaps(b);
    gaps(a).forEach((ours, k) => {
      const theirs = others[k];
      for (const at of ours) a.marks[at] = "differs";
      for (const at of theirs) b.marks[at] = "differs";
      for (const [i, j] of common(spell(a, ours), spell(b, theirs))) a.marks[ours[i]] = b.marks[theirs[j]] = "";
    });
  }

  // 1/11 and 11/1 have the same digits, but are other numbers.
  function cutElsewhere(a, b) {
    const cuts = ({ words }) => {
      let letters = 0;
      return words.map((word) => (letters += word.letters.length)).filter((_, k) => DIGITS.test(words[k].text));
    };
    const [ours, theirs] = [new Set(cuts(a)), new Set(cuts(b))];
    return [...ours].some((cut) => !theirs.has(cut)) && [...theirs].some((cut) => !ours.has(cut));
  }

  function pieces({ shown, marks }) {
    const cut = [];
    shown.forEach((letter, at) => {
      // An accent or a vowel sign is drawn on the letter before it, and can't be marked apart.
      if (/\p{M}/u.test(letter) && cut.length && marks[at] !== cut.at(-1)[1]) {
        const base = cut.at(-1)[0].match(/\P{M}?\p{M}*$/u)[0];
        const mark = marks[at] === "differs" ? "differs" : cut.at(-1)[1];
        cut.at(-1)[0] = cut.at(-1)[0].slice(0, -base.length);
        cut.push([base + letter, mark]);
      } else if (cut.at(-1)?.[1] === marks[at]) cut.at(-1)[0] += letter;
      else cut.push([letter, marks[at]]);
    });
    return cut.filter(([text]) => text);
  }

  function judge(a, b) {
    if (!a.shown.length || !b.shown.length) return "missing";
    if (a.folded.join("") === b.folded.join("")) return "same";
    const [ours, theirs] = [a, b].map((value) => spell(value, lettersOf(value.words)));
    if (ours.length === theirs.length && ours.every((letter, k) => letter === theirs[k]) && !cutElsewhere(a, b)) {
      markPunctuation(a, b);
      return ours.length && signsOf(a) === signsOf(b) ? "punctuation" : "differs";
    }
    const links = [];
    if (!linkByPlace(a, b, links)) {
      linkEqualWords(a, b, links);
      linkSimilarWords(a, b, links);
    }
    findMoved(links);
    markWords(a, b, links);
    const marked = [a, b].filter((value) => value.marks.includes("differs"));
    if (!marked.length) return signsOf(a) === signsOf(b) ? "other order" : "differs";
    const exact = links.length && links.every((link) => !link.shared);
    return marked.length === 1 && exact ? "extra words" : "differs";
  }

  // Gives a verdict, and each value as pieces of [text, mark]: "", "differs" or "moved".
  return (left, right) => {
    const both = [parse(left), parse(right)];
    return { verdict: judge(...both), sides: both.map(pieces) };
  };
})();
