" As much Markdown as answers use. Every pattern stays cheap on a line that is still growing.
syntax match codexProseHeading /^#\{1,6} .*/
syntax match codexProseCode /`[^`]\{1,200}`/
syntax region codexProseBold matchgroup=Conceal start=/\*\*\ze\S[^*]\{0,200}\*\*/ end=/\*\*/ oneline concealends
syntax region codexProseLink matchgroup=Conceal start=/\[\ze[^][]\{1,200}\]([^)]\{1,500})/ end=/\]([^)]*)/ oneline concealends
syntax region codexProseFence start=/^\s*```/ end=/^\s*```\s*$\|^\ze[›▸▾] /
syntax sync minlines=100

highlight default link codexProseHeading Title
highlight default link codexProseCode String
highlight default link codexProseFence String
highlight default link codexProseLink CodexLink
highlight default codexProseBold gui=bold cterm=bold
