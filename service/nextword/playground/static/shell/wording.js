// The server words its advice for the API and the command line. Here it names the page's controls.

const REWORDINGS = [
  [/Set eos to false/, "Untick “Count the stop at the end”"],
  [/`nextword convert [^`]*--normalize`/, "rescaling"],
  [/(?<=\. )rescaling/, "Rescaling"],
  [/Lower max_tokens/, "Lower the cap"],
  [/\{"<\/s>": 1\} to stop/, "</s> to stop"],
  [/The body is over (\d+) bytes/, "This is too large to send: the server takes $1 bytes"],
  [/\/inspect shows/, "This picture shows"],
  [/ [^.'`]*`nextword [^`]*`[^.]*\.$/, ""], // any other command
];

export const reworded = (message) =>
  REWORDINGS.reduce((text, [pattern, wording]) => text.replace(pattern, wording), message);
