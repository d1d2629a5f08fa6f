// A bundle of its own, so that the sidebar does not wait for the libraries that only pages use.
import { mount } from './mount';
import './sidebar/sidebar.css';
import { start } from './host';
import { Sidebar } from './sidebar/sidebar';

if (start.screen.kind === 'sidebar') mount(<Sidebar folders={start.screen.folders} />);
