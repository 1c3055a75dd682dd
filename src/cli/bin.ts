#!/usr/bin/env node
import { exitWith } from './guarded.ts';
import { main } from './main.ts';

await exitWith(await main(process.argv.slice(2)));
