// Reads back what packing.py wrote.

async function unpackBytes(packed) {
  const text = atob(packed);
  const zipped = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) zipped[at] = text.charCodeAt(at);
  const stream = new Response(zipped).body.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function unpackText(packed) {
  return new TextDecoder().decode(await unpackBytes(packed));
}

async function unpackNumbers(packed) {
  const bytes = await unpackBytes(packed);
  const width = bytes[0];
  for (let at = 2; at < bytes.length; at++) bytes[at] += bytes[at - 1];
  const numbers = new Float64Array((bytes.length - 1) / width);
  const number = new DataView(new ArrayBuffer(8));
  for (let row = 0; row < numbers.length; row++) {
    for (let place = 0; place < width; place++) number.setUint8(place, bytes[1 + place * numbers.length + row]);
    numbers[row] = number.getFloat64(0);
  }
  return numbers;
}
