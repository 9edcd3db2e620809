// The token that stands for a pair, and the stamp on a reviewer's entry.
const BASE_32 = "abcdefghijklmnopqrstuvwxyz234567";
const STAMP = new RegExp(`^${data.rules.stamp}$`);
const JSON_VALUE = /"(?:\\.|[^"\\])*"|\{[^}]*\}|[^,[\]]+/g;

function crc32(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

const checksum = (text) => crc32(new TextEncoder().encode(text));

// A token's number, and a key for its pair that is the same in any set; null if it is damaged.
function readToken(token) {
  const bytes = [];
  let [held, bits] = [0, 0];
  for (const letter of /^lk\d+-([a-z2-7]+)$/.exec(token)?.[1] ?? "") {
    held = (held << 5) | BASE_32.indexOf(letter);
    if ((bits += 5) >= 8) bytes.push((held >>> (bits -= 8)) & 255);
  }
  const sum = bytes.splice(-4).reduce((sum, byte) => sum * 256 + byte, 0);
  if (!bytes.length || sum !== crc32(bytes)) return null;
  // The ids stay as text, since JSON.parse would round a long number.
  const [number, within, left, right, , round = 0] = new TextDecoder().decode(Uint8Array.from(bytes)).match(JSON_VALUE);
  return { number: +number, key: [within, round, ...(+within ? [left, right].sort() : [left, right])].join() };
}

function stampOf({ by, answered, noted }) {
  const { sessions, revision } = store.state.reviewers[by];
  return ["lk2", answered, noted, +(by === store.state.me), revision, ...sessions].join("-");
}

function readStamp(text) {
  const [, version, answered, noted, saver, revision, sessions] = STAMP.exec(text) ?? [];
  return version && { answered: +answered, noted: +noted, saver: saver === "1", revision: +revision, sessions: sessions.split("-") };
}
