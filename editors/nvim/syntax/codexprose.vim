" As much Markdown as answers use. The patterns ask for the old regexp engine, as the new one is slow with counts.
syntax match codexProseHeading /\%#=1^#\{1,6} .*/
syntax match codexProseCode /\%#=1`[^`]\{1,200}`/
syntax region codexProseBold matchgroup=Conceal start=/\%#=1\*\*\ze\S[^*]\{0,200}\*\*/ end=/\*\*/ oneline concealends
syntax region codexProseFence start=/^\s*```/ end=/^\s*```\s*$\|^\ze[›▸▾] /
syntax match codexProseLink /\%#=1[[:alnum:]_)\]]\@1<!\[[^][]\{1,200}\]([^()]\{1,500})/ contains=codexProseDestination
syntax match codexProseDestination /\%#=1\[\|\]([^()]*)/ contained conceal
syntax sync minlines=50

highlight default link codexProseHeading Title
highlight default link codexProseCode String
highlight default link codexProseFence String
highlight default link codexProseLink CodexLink
highlight default codexProseBold gui=bold cterm=bold
