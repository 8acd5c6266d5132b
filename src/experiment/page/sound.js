// Playback. Unlike an audio element, a buffer cannot be paused or moved by media keys.

let audio = null;
let playing = null;

function stop() {
  if (!playing) return;
  clearInterval(playing.timer);
  $("#silent").hidden = true;
  playing.source.onended = null;
  playing.source.stop();
  playing = null;
}

// The element holds 16-bit samples in base64, one channel after the other.
function decode(element) {
  const bytes = atob(element.textContent);
  const channels = Number(element.dataset.channels);
  const buffer = audio.createBuffer(channels, bytes.length / 2 / channels, design.rateHz);
  for (let channel = 0, at = 0; channel < channels; ++channel) {
    const samples = buffer.getChannelData(channel);
    for (let i = 0; i < samples.length; ++i, at += 2) {
      samples[i] = ((bytes.charCodeAt(at) << 16) | (bytes.charCodeAt(at + 1) << 24)) / 2 ** 31;
    }
  }
  return buffer;
}

function play(name, whenEnded) {
  stop();
  audio ??= new AudioContext({ sampleRate: design.rateHz, latencyHint: "playback" });
  audio.resume();
  const buffer = decode($(`#sound-${name}`));
  const source = new AudioBufferSourceNode(audio, { buffer });
  source.connect(audio.destination);
  source.onended = () => {
    stop();
    whenEnded();
  };
  const started = audio.currentTime;
  const clicked = Date.now();
  const timer = setInterval(() => {
    $("progress").value = (audio.currentTime - started) / buffer.duration;
    $("#silent").hidden = audio.state === "running" || Date.now() - clicked < 3000;
  }, 200);
  playing = { source, timer };
  source.start();
}
