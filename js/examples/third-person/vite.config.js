export default {
  // The knight is the Bevy game's.
  publicDir: "../../../examples/bevy-game/assets",
  build: { chunkSizeWarningLimit: 1000 },
};
