// The order in which mutants get under way.
import type { PlacedMutant } from '../model/mutant.ts';

const MAX_LANE_LENGTH = 8;

/** Mutants of one function go one after another, so that each can try the last one's killer first. */
function lanesOf(mutants: PlacedMutant[]): PlacedMutant[][] {
  const lanes: PlacedMutant[][] = [];
  for (const mutant of mutants) {
    const lane = lanes.at(-1);
    const continues =
      lane?.[0]!.file === mutant.file && lane[0]!.functionName === mutant.functionName;
    if (continues && lane.length < MAX_LANE_LENGTH) lane.push(mutant);
    else lanes.push([mutant]);
  }
  return lanes;
}

/**
 * Has at most `width` mutants under way. One that will take long can `stepAside` for the rest of
 * its lane, so that survivors gather and a worker meets them all while it has a file loaded.
 */
export function followLanes(
  mutants: PlacedMutant[],
  width: number,
  judge: (mutant: PlacedMutant, stepAside: () => void) => Promise<void>,
): Promise<void> {
  const waiting = lanesOf(mutants);
  let underWay = 0;
  return new Promise((resolve, reject) => {
    const follow = async (lane: PlacedMutant[]): Promise<void> => {
      const stepAside = (): void => {
        if (lane.length > 0) waiting.unshift(lane.splice(0));
        fill();
      };
      while (lane.length > 0) await judge(lane.shift()!, stepAside);
      underWay--;
      fill();
    };
    const fill = (): void => {
      while (underWay < width && waiting.length > 0) {
        underWay++;
        follow(waiting.shift()!).catch(reject);
      }
      if (underWay === 0) resolve();
    };
    fill();
  });
}
