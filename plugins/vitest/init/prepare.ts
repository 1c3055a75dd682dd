// `flipmut/launcher`: imported by the project's `prepare` script after each install.
import { installLauncher } from './launcher.ts';

installLauncher(process.cwd());
