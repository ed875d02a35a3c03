/** `page.html` makes this of a page's own scripts. */
declare function drawPage(): void;
