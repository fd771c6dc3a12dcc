/* The keywords that Qt defines, unless its host sets QT_NO_KEYWORDS. */
#define slots
#define signals public
#define emit
#define forever for (;;)
#define foreach(variable, container) for (variable : container)
