title: Seeds
url: https://e.test
timezone: UTC
theme: landscape
updated_option: date
alias:
  old/index.html: about/
